"""Prints javac's answer for each call in a checkout's Java files, as calls.py describes.

It needs a JDK. Put the checkout's dependencies on CLASSPATH: a call that a missing one hides is unjudged.
"""

import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    program = Path(__file__).with_name("JavaCalls.java")
    subprocess.run(["java", "-XX:TieredStopAtLevel=1", program, sys.argv[1]], check=True)
