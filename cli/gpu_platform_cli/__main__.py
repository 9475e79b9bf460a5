from gpu_platform_cli.main import main

main(prog_name="gpu-platform")
