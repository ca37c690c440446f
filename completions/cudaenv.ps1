# Completes cudaenv's commands, flags and registered versions, by asking cudaenv.
Register-ArgumentCompleter -Native -CommandName cudaenv, cudaenv.exe -ScriptBlock {
    param($current, $call, $cursor)
    Set-StrictMode -Off
    $earlier = @($call.CommandElements | Select-Object -Skip 1 | Where-Object { $_.Extent.EndOffset -lt $cursor } |
            ForEach-Object { $_.Extent.Text })
    $program = Get-Command cudaenv -CommandType Application -All -ErrorAction Ignore |
        Where-Object { $_.Extension -ne '.bat' } | Select-Object -First 1
    if (-not $program) { return }
    $status = $global:LASTEXITCODE
    # With no offer, PowerShell completes files.
    & $program internal-complete '--' "=$current" @earlier 2>$null | Where-Object { $_ -notlike ':*' } | ForEach-Object {
        $word, $help = $_ -split "`t"
        [Management.Automation.CompletionResult]::new($word, $word, 'ParameterValue', $(if ($help) { $help } else { $word }))
    }
    $global:LASTEXITCODE = $status
}
