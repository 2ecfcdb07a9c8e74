"""Order books and other fields on a grid."""
