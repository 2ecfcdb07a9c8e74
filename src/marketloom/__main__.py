from marketloom.cli import main

main()
