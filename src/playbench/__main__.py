from playbench.cli import main

main()
