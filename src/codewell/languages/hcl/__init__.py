"""HCL, with its blocks named as Terraform refers to them: `var.region`, `aws_s3_bucket.receipts`."""

from codewell.model.language import Language, deferred

HCL = Language(
    "terraform",
    extensions="tf tfvars tofu hcl nomad",
    aliases="hcl opentofu",
    version=1,
    grammar="tree_sitter_hcl",
    folder="hcl",
    rules=deferred("codewell.languages.hcl.rules:HclRules"),
)
