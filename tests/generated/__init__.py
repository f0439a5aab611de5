"""Small real programs that hold several copies of one library, labelled by running them.

A seed gives a `plan`, whose library is put together from `parts`. `build` compiles it, `label` runs it in every order,
and `score` compares the labels with linkclash's verdicts. `python -m generated --help` lists the commands.
"""
