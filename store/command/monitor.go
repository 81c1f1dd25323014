package command

var monitorCommands = []Spec{}
