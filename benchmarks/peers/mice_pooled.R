# Pooled means, shares and kappas from R's mice and vcd, as CSV, with their Monte Carlo errors.
# usage: Rscript mice_pooled.R DATA.csv IMPUTATIONS ITERATIONS EXCLUDE ORDERED RATERS BY ELIGIBLE
# The last five are comma-separated column names, or "-" for none.
suppressMessages({ library(mice); library(vcd) })
args <- commandArgs(TRUE)
named <- lapply(args[4:8], function(text) setdiff(strsplit(text, ",")[[1]], "-"))
names(named) <- c("exclude", "ordered", "raters", "by", "eligible")
data <- read.csv(args[1], na.strings = c("", "NA"), stringsAsFactors = TRUE)
data <- data[setdiff(names(data), named$exclude)]
data[named$ordered] <- lapply(data[named$ordered], ordered)
imputed <- suppressWarnings(mice(
  data, m = as.integer(args[2]), maxit = as.integer(args[3]), visitSequence = "revmonotone",
  seed = 1, printFlag = FALSE
))
sets <- complete(imputed, "all")

cat("quantity,estimate,se,error\n")
report <- function(label, estimator) {
  fits <- sapply(sets, estimator)
  pooled <- pool.scalar(fits[1, ], fits[2, ]^2)
  cat(sprintf("\"%s\",%.6f,%.6f,%.6f\n", label, pooled$qbar, sqrt(pooled$t), sqrt(pooled$b / pooled$m)))
}
average <- function(x) c(mean(x), sd(x) / sqrt(length(x)))

for (column in names(data)[colSums(is.na(data)) > 0]) {
  if (is.numeric(data[[column]])) report(paste(column, "mean"), function(rows) average(rows[[column]]))
  for (level in levels(data[[column]])) {
    report(paste(column, level), function(rows) average(rows[[column]] == level))
  }
}
for (by in named$by) for (level in levels(data[[by]])) {
  report(paste("kappa", by, level), function(rows) {
    if (length(named$eligible)) rows <- rows[rows[[named$eligible]] == 1, ]
    Kappa(table(rows[rows[[by]] == level, named$raters]))$Unweighted
  })
}
