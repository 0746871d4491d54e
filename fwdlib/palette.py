"""The course's colours. They stay apart under the common kinds of colour blindness."""

W = "#0072B2"
b = "#D55E00"
z = "#AA4499"
a = "#009E73"

NEGATIVE = "#B8860B"
INK = "#222222"
MUTED = "#6B6B6B"
FAINT = "#D9D9D9"
