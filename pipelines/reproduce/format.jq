# Turns rec-eval's figures into Markdown. An estimate is {value, low, high}.

def fixed($places):
  if . == null then "-" else
    (. * pow(10; $places) | round) as $whole
    | ($whole | fabs | tostring | ("0" * ($places + 1 - length) // "") + .) as $digits
    | (if $whole < 0 then "-" else "" end)
      + if $places == 0 then $digits else $digits[:-$places] + "." + $digits[-$places:] end
  end;
def percent: if . == null then "-" else 100 * . | fixed(1) end;
def area: fixed(3);
def estimate(show):
  if .value == null then "-" else "\(.value | show) [\(.low | show), \(.high | show)]" end;
def estimate: estimate(percent);

# Keeps result files short.
def rounded: walk(if type == "number" then . * 1e4 | round / 1e4 else . end);

# A column of rec-eval's JSON.
def column($group; $name): first(.results[] | select(.group == $group and .name == $name));

# Data stays text: no character of it can act as Markdown or HTML.
def text: gsub("[\\p{Cc}\\p{Cf}]"; " ") | gsub("(?<mark>[\\\\`*_\\[\\]<>|&#!~^$])"; "\\\(.mark)");

def row: "| " + join(" | ") + " |";
def table($header; rows): ($header | row), "|" + "---|" * ($header | length), (rows | row), "";

# Of a difference that a claim says is above 0.
def verdict: if .low > 0 then "held" elif .high != null and .high < 0 then "did not hold" else "not settled" end;

# Of a list of verdicts: one word if they agree.
def outcomes: map(select(. != "-")) | if unique | length == 1 then .[0] else join("; ") end;
