package command

var adminCommands = []Spec{}

var functionCommands = []Spec{}
