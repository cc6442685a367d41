package bank

// Layouts lets a test compare the table with the registry.
var Layouts = layouts
