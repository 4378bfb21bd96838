FORM_ASSEMBLY = "form_assembly"
SHORTFALLS = "shortfalls"
