from linestamp.cli.main import main

main()
