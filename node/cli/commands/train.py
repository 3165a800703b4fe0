from node.cli.models import ModelCommands

command = ModelCommands("train", "train", "Train a model on labelled documents and curators' decisions.")
