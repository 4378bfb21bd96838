from itembank.site.command import main

main()
