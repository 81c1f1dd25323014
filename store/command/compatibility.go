package command

// docs/compatibility.md is made from the table and from testdata/compatibility.md.
//go:generate go test -run ^TestCompatibilityPageIsFresh$ -rewrite
