extends RefCounted
## Reads the demo's options, which follow "--" on the command line.


## Returns the value of --NAME=VALUE.
static func get_value(option: String, default: String) -> String:
	for argument: String in OS.get_cmdline_user_args():
		if argument.begins_with("--%s=" % option):
			return argument.substr(option.length() + 3)
	return default


static func apply_to(client: WendClient) -> void:
	client.address = get_value("address", client.address)
	client.token = get_value("token", "")
