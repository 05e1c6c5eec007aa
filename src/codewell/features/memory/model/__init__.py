"""What memory is made of: kinds of record, their search index, and how an anchor follows its code.

Nothing here knows who is asking; that is `codewell.features.memory.service`.
"""
