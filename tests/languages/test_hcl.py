from tests.graph.marked import edges, graph_of


def test_a_reference_means_a_block_of_its_own_folder():
    blocks = 'variable "name" {}\nresource "aws_iam_role" "this" {}\ndata "aws_iam_role" "this" {}\n'
    graph = graph_of({
        "net/main.tf": blocks,
        "net/outputs.tf": 'output "made" {\n  value = "${var.name}-${aws_iam_role.this[0].id}"\n}\n'
        'output "found" {\n  value = data.aws_iam_role.this.id\n}\n',
        "other/main.tf": blocks + 'locals {\n  name = var.name\n}\n',
    })  # fmt: skip
    assert edges(graph, "net/main.tf:var.name", "in") == ["references output.made"]
    assert edges(graph, "net/main.tf:aws_iam_role.this", "in") == ["references output.made"]
    assert edges(graph, "net/main.tf:data.aws_iam_role.this", "in") == ["references output.found"]
