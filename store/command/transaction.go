package command

var transactionCommands = []Spec{}
