package command

var objectCommands = []Spec{}
