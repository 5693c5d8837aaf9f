"""Drawing a document in a terminal, as Markdown or as HTML; charts; and rows for CSV."""
