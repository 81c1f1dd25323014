package command

var lcsCommands = []Spec{}
