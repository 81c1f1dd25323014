package command

// The kinds of setting, for the compatibility page.
var (
	StoreSettings    = storeSettings
	ConstantSettings = constantSettings
	InertSettings    = inertSettings
)
