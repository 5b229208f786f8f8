from purrceptron.cli import main

main(prog_name="purrceptron")
