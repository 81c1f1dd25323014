package command

var sortCommands = []Spec{}
