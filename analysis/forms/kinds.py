FORM_ASSEMBLY = "form-assembly"
SHORTFALLS = "shortfalls"
