# e1071's naive Bayes. Usage: Rscript naive_bayes.R DATA.csv OUTCOME LAPLACE
# Every other column is an item. Prints each row's probability that the outcome is 1.
arguments <- commandArgs(trailingOnly = TRUE)
data <- read.csv(arguments[1], colClasses = "factor", na.strings = "")
items <- data[names(data) != arguments[2]]
model <- e1071::naiveBayes(items, data[[arguments[2]]], laplace = as.numeric(arguments[3]))
writeLines(sprintf("%.12g", predict(model, items, type = "raw")[, "1"]))
