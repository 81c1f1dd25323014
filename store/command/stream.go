package command

var streamCommands = []Spec{}
