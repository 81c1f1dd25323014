package command

var bloomCommands = []Spec{}

var cuckooCommands = []Spec{}
