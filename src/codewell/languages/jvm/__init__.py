"""What Java and Kotlin share: packages, members, subtyping and an outline of their standard libraries."""
