abi_script = files('record.py')
abi_arguments = ['--libraries', public_files, '--', cc.cmd_array()]
test('abi', python, args: [abi_script, abi_arguments], suite: 'abi')
run_target('extend-abi', command: [python, abi_script, '--extend', abi_arguments])
