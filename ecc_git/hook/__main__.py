from ecc_git.hook.main import main

main()
