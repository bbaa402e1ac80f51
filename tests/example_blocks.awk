# Prints the commands of a Markdown page as one script: its sh blocks, and its indented blocks other
# than those that start as YAML, JSON or a hexadecimal dump does.
/^```/ { fenced = !fenced; taking = fenced && $0 ~ /^```(sh|bash)$/; next }
fenced { if (taking) print; next }
/^    / && (indented || after_blank) {
    if (!indented) taking = $0 !~ /^ +([{[]|(- )?[a-z_-]+:|[0-9a-f][0-9a-f] [0-9a-f][0-9a-f] )/
    indented = 1
    if (taking) print substr($0, 5)
    next
}
{ indented = 0; after_blank = $0 == "" }
