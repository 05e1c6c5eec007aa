"""Real git repositories, made for a test."""

import os
import subprocess

SHOP = {
    "README.md": "# Shop\n\nA small shop.\n\n## Installing\n\nRun the installer, then open the door.\n",
    "shop/__init__.py": "",
    "shop/cart.py": '''"""The shopping cart."""

TAX_RATE = 0.2


class Cart:
    """Items that a customer means to buy."""

    def __init__(self):
        self.items = []

    def add(self, item):
        self.items.append(item)

    # Prices are in cents.
    def total(self):
        """The price of all items, with tax."""
        return sum(item.price for item in self.items) * (1 + TAX_RATE)
''',
    "shop/checkout.py": '''from shop.cart import Cart


def checkout(cart: Cart, card):
    """Charge the card for the cart."""
    if not cart.items:
        raise ValueError(f"Cart {cart.id} has nothing to pay for.")
    return card.charge(cart.total())
''',
    "shop/passwords.py": '''import hashlib


def verify_password(user, password):
    """Compare the salted hash of a password with the stored one."""
    return hashlib.scrypt(password.encode(), salt=user.salt) == user.password_hash
''',
    "tests/test_cart.py": """from shop.cart import Cart


def test_total():
    assert Cart().total() == 0
""",
}

LONG_FUNCTION = "".join(
    [
        "def settle(order,\n    card,\n    day):\n",
        *(f"    step_{line}(order)\n" for line in range(4, 50)),
        "    redeem(order.voucher)  # see the résumé\n",
        *(f"    step_{line}(order)\n" for line in range(51, 71)),
    ]
)

_IDENTITY = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in (("NAME", "Test"), ("EMAIL", "test@example.com"))
}


class Repository:
    def __init__(self, path, files=None, *, bare=False):
        self.path = path
        path.mkdir(parents=True)
        self.git("init", "--quiet", "--initial-branch=main", *(["--bare"] if bare else []))
        if files:
            self.commit(files, "Start")

    def __str__(self):
        return str(self.path)

    @property
    def url(self):
        return self.path.as_uri()

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    def git(self, *arguments):
        environment = {**os.environ, **_IDENTITY, "GIT_CONFIG_GLOBAL": os.devnull}
        command = ["git", "-C", self.path, *map(str, arguments)]
        return subprocess.check_output(command, env=environment, text=True).strip()

    def write(self, files):
        """Text or bytes by path; None deletes."""
        write_files(self.path, files)

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.head


def write_files(root, files):
    for name, content in files.items():
        path = root / name
        if content is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
