subdir('floors')
