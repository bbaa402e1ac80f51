# The edits of Pruthi et al. (2019) other than the swap: drop, add and keyboard, in one attack.
transform: [char-delete, char-insert, key-adjacent]
inner: true
min-length: 3
search: greedy
