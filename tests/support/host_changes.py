"""Random changes at a host. Each takes the host and a `Random`, and returns its deliveries."""

OWNERS = ("acme", "labs", "elsewhere")  # the first two are to be followed
NAMES = (
    "shop",
    "till",
    "stock",
    "mail",
    "maps",
    "docs",
    "tmp-one",
    "tmp-two",
)  # few, so that they are reused


def seed(host, random, count=10):
    for owner in OWNERS:
        host.add_org(owner)
    for _ in range(count):
        create(host, random)


def create(host, random):
    visibility, is_fork = random.choice(["private", "private", "public"]), random.random() < 0.15
    name = _free_name(host, random, random.choice(OWNERS[:2]))
    return [host.create(name, visibility=visibility, fork=is_fork)] if name else []


def rename(host, random):
    project = _any(host, random)
    name = _free_name(host, random, project.owner)
    return [host.rename(project, name)] if name else []


def swap_names(host, random):
    one, other = _any(host, random), _any(host, random)
    first, second = one.name, other.name
    if one is other:
        return []
    return [host.rename(one, f"{first}-old"), host.rename(other, first), host.rename(one, second)]


def transfer(host, random):
    name = _free_name(host, random, random.choice(OWNERS))
    return [host.rename(_any(host, random), name)] if name else []


def archive(host, random):
    project = _any(host, random)
    return [host.archive(project, not project.archived and random.random() < 0.6)]


def change_visibility(host, random):
    return [host.set_visibility(_any(host, random), random.choice(["public", "internal", "private"]))]


def delete(host, random):
    return [host.delete(_any(host, random))] if len(host.projects) > 8 else []


CHANGES = (create, create, rename, swap_names, transfer, archive, change_visibility, delete)


async def change_at_random(host, http, random, changes=CHANGES, count=100):
    """Yields after each change, once its deliveries have been sent. A third of them are dropped."""
    made = 0
    while made < count:
        if deliveries := random.choice(changes)(host, random):
            made += 1
            sent = [one for one in deliveries if random.random() >= 1 / 3]
            for event, payload in sent:
                (await host.deliver(http, event, payload)).raise_for_status()
            yield made


def _any(host, random):
    return random.choice(list(host.projects.values()))


def _free_name(host, random, owner):
    taken = {project.name for project in host.projects.values()}
    free = [name for name in (f"{owner}/{one}" for one in NAMES) if name not in taken]
    return random.choice(free) if free else None
