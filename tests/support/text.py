"""A folder name that each shell and format would misread, if it were not quoted."""
AWKWARD = "a'b\"c $(touch run) `touch run` ${HOME} %PATH% !! ^d \\ \\\\ e* [f] {g,h} #i ~j &k |l <m> @PROGRAM@ ‘n’ 中"
