from hopline.interfaces.cli import main

main()
