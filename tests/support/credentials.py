"""Made-up credentials, assembled when asked for so that this repository trips no scanner."""

import random
import string

ALPHANUMERIC = string.ascii_letters + string.digits
BASE64 = ALPHANUMERIC + "+/"


def generated(length, seed=0, alphabet=ALPHANUMERIC):
    return "".join(random.Random(f"{seed}/{length}").choices(alphabet, k=length))


def github_token(seed=0):

    return "ghp" + "_" + generated(36, seed)


def dotted_github_token(seed=0):
    return "ghs" + f"_1234567_eyJ{generated(33, seed)}.eyJ{generated(180, seed)}.{generated(86, seed)}"


def aws_key_id(seed=0):
    return "AK" + "IA" + generated(16, seed, string.ascii_uppercase + "234567")


def sendgrid_key(seed=0):
    return "SG" + f".{generated(22, seed)}.{generated(43, seed)}"


def stripe_key(seed=0):
    return "sk" + "_live_" + generated(24, seed)


def private_key(seed=0):
    body = [generated(64, f"{seed}/{line}", BASE64) for line in range(4)] + [generated(10, seed) + "=="]
    return "\n".join(["-----BEGIN RSA PRIVATE" + " KEY-----", *body, "-----END RSA PRIVATE" + " KEY-----"])
