from codewell.resident.client import main

main()
