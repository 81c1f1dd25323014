package command

var keyCommands = []Spec{}

var databaseCommands = []Spec{}
