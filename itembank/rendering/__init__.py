"""Items as people see them: Markdown, formulas and images, always as sanitised HTML."""
