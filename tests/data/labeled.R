# Writes the Stata, SPSS and SAS files that tests/core/tables/test_formats.py reads.
library(haven)
id <- c("007", "7", "8", "9")
well <- c(Yes = 1, No = 2)
grade <- labelled(c(2, 0, 1, 0), c(Poor = 0, Fair = 1, Good = 2))
write_dta(data.frame(
  id, grade, well = labelled(c(1, 2, tagged_na("r"), 1), c(well, Refused = tagged_na("r"))),
  f = labelled(c(0.2, tagged_na("a"), tagged_na("b"), 1.5), c("Below detection" = tagged_na("b")))
), "labeled.dta")
write_sav(data.frame(
  id, grade, well = labelled_spss(c(1, 2, 9, 1), c(well, Refused = 9), na_values = 9),
  f = labelled_spss(c(0.2, 99, 98, 1.5), c("Below detection" = 98), na_range = c(90, 99))
), "labeled.sav")
sas <- data.frame(id, f = c(0.2, tagged_na("A"), 0, 1.5), well = c(1, 2, 2, 1))
attr(sas$well, "format.sas") <- "YESNO"
suppressWarnings(write_sas(sas, "labeled.sas7bdat"))
write_xpt(sas, "labeled.xpt")
