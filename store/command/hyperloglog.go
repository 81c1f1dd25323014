package command

var hyperLogLogCommands = []Spec{}
