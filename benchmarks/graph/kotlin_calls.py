"""Prints the Kotlin compiler's answer for each call in a checkout's Kotlin files, as calls.py describes.

It needs a JDK, and KOTLIN_HOME set to the folder that holds `lib/kotlin-compiler.jar` (2.3). Put the
checkout's dependencies on CLASSPATH: a call that a missing one hides is unjudged. Scripts, and the source
sets of platforms other than the JVM, are left out.
"""

import os
import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    jars = Path(os.environ["KOTLIN_HOME"], "lib")
    libraries = [jars / f"kotlin-{name}.jar" for name in ("stdlib", "reflect", "test", "test-junit")]
    libraries += [
        jars / "kotlinx-coroutines-core-jvm.jar",
        *os.environ.get("CLASSPATH", "").split(os.pathsep),
    ]
    java = ["java", "-XX:TieredStopAtLevel=1", "-Xss16m", "-cp", jars / "kotlin-compiler.jar"]
    program = Path(__file__).with_name("KotlinCalls.java")
    subprocess.run([*java, program, sys.argv[1], *filter(None, libraries)], check=True)
