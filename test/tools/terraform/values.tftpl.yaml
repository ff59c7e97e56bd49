a: { b: [1, two] }
