package command

// BuiltinGroups lets the differential test see which commands there are.
var BuiltinGroups = builtinGroups
