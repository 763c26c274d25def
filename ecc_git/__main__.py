from ecc_git.cli.main import main

main()
