"""Where code comes from: folders, git repositories and code hosts. Git calls block; run them in a thread."""
