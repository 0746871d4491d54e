"""jsonschema does without this package, which adds over a second to the start of each Jupyter."""

raise ImportError("The tests leave this out.")
