from node.cli.models import ModelCommands

command = ModelCommands("eval", "evaluate", "Measure a model by cross-validation, beside its paper.")
