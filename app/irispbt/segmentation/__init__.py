"""The stages that turn a grey image into circles, lids and masks."""
